title: Audit the site
description: Look for gaps and stale posts across all content, drafts included.
access: admin
body: |
  Audit {{ cms.config("displayName") }}, which holds:
  {% for collection in cms.collections %}
  - {{ collection.labelPlural }}: {{ collection.count }}
  {% endfor %}

  The posts, oldest first:
  {% for post in cms.collection.objects("blog") | sort(attribute="date") %}
  - {{ post.date }} [{{ post.category }}] {{ post.title }}{{ " (draft)" if post.draft }}
  {% endfor %}

  Name the posts most likely to be out of date, and the three gaps most worth filling.
examples:
  - name: owner
    expect:
      contains: ["Posts: 4", Why we kept the monolith (draft)]
