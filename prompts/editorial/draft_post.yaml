title: Draft a post
description: Draft a new post in the house style.
access: public
arguments:
  - name: title
    description: The post's working title
    required: true
  - name: tone
    choices: [plain, friendly, formal]
    default: plain
  - name: words
    description: Roughly how long it should be
    type: integer
    default: 600
body: |
  Draft a {{ args.tone }} post of about {{ args.words }} words, called "{{ args.title }}".

  {% include "house_style.jinja" %}

  Where you would need a fact that you don't have, leave [a note in brackets] and go on.
examples:
  - name: friendly
    as: public
    args: {title: What a good handover looks like, tone: friendly}
    expect:
      contains: [a friendly post of about 600 words, House style for Field Notes]
    answer:
      matches: ['(?i)hand-?over']
      max_words: 800
  - name: unknown tone
    args: {title: Handovers, tone: sarcastic}
    expect: {error: tone}
