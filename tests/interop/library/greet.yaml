description: Greet someone.
access: public
arguments:
  - {name: who, description: Whom to greet, required: true}
  - {name: tone, description: How to say it, choices: [formal, friendly, terse], default: friendly}
body: "Write a {{ args.tone }} greeting for {{ args.who }}."
