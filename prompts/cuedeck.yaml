# Settings for this library. Every key is optional.

# All that a template can read with cms.config().
site:
  displayName: Field Notes
  env: dev
  timezone: UTC

# The authenticated collections that each group may read.
groups:
  editors: [briefs]

# Access for prompts that name neither `access` nor `target`. Without a match it is admin.
rules:
  - path: "team/**"
    access: authenticated
