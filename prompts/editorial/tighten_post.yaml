title: Tighten a post
description: Shorten one of the blog's posts without losing a claim.
target: blog
arguments:
  - name: post_id
    label: Post
    required: true
    choices_from: {collection: blog, field: id}
body: |
  {% set post = cms.object("blog", args.post_id) %}
  Cut "{{ post.title }}" by a third. Keep every claim, and list what you removed.

  {% include "house_style.jinja" %}

  <post>
  {{ post.body | trim }}
  </post>
examples:
  - name: reviews
    as: public
    args: {post_id: smaller-reviews}
    expect:
      contains: [Smaller changes get better reviews, forty files]
