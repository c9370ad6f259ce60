title: Outline a brief
description: Turn an editorial brief into an outline.
# The collection is authenticated, so a caller also needs a group that grants it.
target: briefs
arguments:
  - name: brief_id
    label: Brief
    required: true
    choices_from: {collection: briefs, field: id}
body: |
  {% set brief = cms.object("briefs", args.brief_id) %}
  Outline a post called "{{ brief.title }}", for {{ brief.audience }}.

  The angle: {{ brief.angle }}

  Give each section a heading, the point it makes, and the evidence we still need to find.
examples:
  - name: editor
    groups: [editors]
    args: {brief_id: onboarding}
    expect:
      contains: [for team leads]
