"""Takes bots through a whole study, in memory or over HTTP."""
