"""Files, folders, content codings and TOML: the plumbing that the packages above share."""
