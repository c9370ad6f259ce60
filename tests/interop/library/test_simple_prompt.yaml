description: A prompt with no arguments.
access: public
body: Say hello in one line.
