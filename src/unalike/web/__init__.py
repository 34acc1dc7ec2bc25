"""The study server: Django on granian, with its database in the study folder."""
