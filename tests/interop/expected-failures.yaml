# Checks that need tools written for the suite, which cuedeck does not have.
server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # It changes the list through a tool. sdk.js changes it on disk.
  - server-stateless:sep-2575-server-sends-prompts-list-changed-on-subscription
