title: Brainstorm topics
description: Suggest new posts that do not repeat the old ones.
# Anyone gets this prompt, but data is read as the caller: only admin sees the draft.
target: blog
arguments:
  - name: theme
    description: What the posts should be about
    required: true
  - name: count
    description: How many to suggest
    type: integer
    default: 5
body: |
  Suggest {{ args.count }} posts about {{ args.theme }} for {{ cms.config("displayName") }}.

  We already have these, so don't repeat them:
  {% for post in cms.collection.objects("blog") %}
  - {{ post.title }}{{ " (draft)" if post.draft }}
  {% endfor %}

  Give each a working title and the one claim it would make.
  {% if persona == "admin" %}
  Say which draft we should finish first.
  {% endif %}
examples:
  - name: owner
    args: {theme: running a small team}
    expect:
      contains: [Suggest 5 posts, (draft)]
  - name: visitor
    as: public
    args: {theme: running a small team, count: 3}
    expect:
      contains: [Suggest 3 posts]
      not_contains: [monolith, draft]
