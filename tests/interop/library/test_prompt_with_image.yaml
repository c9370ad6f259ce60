description: A prompt that shows an image.
access: public
messages:
  - role: user
    content:
      - {type: image, file: dot.png}
      - {type: text, text: Name the colour of this dot.}
