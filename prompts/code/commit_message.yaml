title: Write a commit message
description: Write a commit message that says why, led by a worked example.
access: public
arguments:
  - name: change
    description: What changed, and anything you know about why
    required: true
messages:
  - role: user
    content: |
      Write a commit message: an imperative subject of at most 50 characters, then the reason.

      The change: uploads now retry three times, as the storage service drops about 1 in 500.
  - role: assistant
    content: |
      Retry failed uploads

      Storage drops about 1 request in 500, and each drop lost a file.
  - role: user
    content: |
      Good. Now the same for this change: {{ args.change }}
examples:
  - name: cache
    as: public
    args: {change: the session cache is gone because it hid logouts for ten minutes}
    expect:
      contains: [Retry failed uploads, hid logouts]
    # `expect` checks the prompt. `answer` checks a model's reply: press R, or run `cuedeck eval`.
    answer:
      matches: ['^.{1,50}\n\n']  # a short subject, then an empty line
      contains: [logout]
      max_words: 80
