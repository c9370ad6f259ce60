title: Review a diff
description: Review a code change, most serious finding first.
access: public
arguments:
  - name: diff
    description: The change, as a unified diff
    required: true
  - name: focus
    choices: [correctness, security, speed, clarity]
    default: correctness
body: |
  Review this change, above all for {{ args.focus }}.

  For each finding give the line, an input that shows the problem, and the smallest fix.
  Put the most serious first. Skip what a formatter would catch. If it is sound, say so and stop.

  <diff>
  {{ args.diff | trim }}
  </diff>
examples:
  - name: off by one
    as: public
    files: {diff: last_row.diff}  # from _examples/
    expect:
      contains: [above all for correctness, len(rows) - 1]
    answer:
      # A model grades each of these, and gives its reason.
      judge: [Says that the last row is now skipped]
