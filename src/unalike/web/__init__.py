"""The study server: Django on granian, with its database in the study folder."""

from unalike.extras import require_extra

require_extra("app", "Serving pages")
