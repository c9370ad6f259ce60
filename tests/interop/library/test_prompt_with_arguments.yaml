description: A prompt with two required arguments.
access: public
arguments:
  - {name: arg1, description: The first value, required: true}
  - {name: arg2, description: The second value, required: true}
body: "Compare {{ args.arg1 }} with {{ args.arg2 }}."
