title: Review an incident
description: Turn rough notes on an incident into a blameless review.
# No access here: the rule for team/** in cuedeck.yaml makes it authenticated.
arguments:
  - name: notes
    description: The timeline, chat log or whatever else you have
    required: true
  - name: for_customers
    description: Whether it will be published
    type: boolean
    default: false
body: |
  Write an incident review from the notes below: the impact, a timeline, the causes, and what
  we will change. Describe what people knew at the time, not who was at fault.
  {% if args.for_customers %}
  Customers will read it, so leave out people's names and the names of internal systems.
  {% endif %}
  Where the notes don't say, ask. Don't guess.

  <notes>
  {{ args.notes | trim }}
  </notes>
examples:
  - name: expired certificate
    as: authenticated
    args:
      notes: 09:02 logins fail. 09:20 certificate found expired. 09:31 renewed.
      for_customers: true
    expect:
      contains: [Customers will read it]
    answer:
      contains: ["09:02"]
      not_contains: [human error]
      judge: [Blames no person]
