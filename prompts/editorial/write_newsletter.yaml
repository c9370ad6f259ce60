title: Write the newsletter
description: Write a short newsletter around the latest posts.
target: recent_posts
body: |
  Write a newsletter for {{ cms.config("displayName") }}, in under 200 words, around these posts:
  {% for post in cms.view.get("recent_posts") %}
  - {{ post.title }} ({{ post.date | date("j F Y") }})
  {% endfor %}

  Find the thread that joins them and open with it. End with one question for readers.
examples:
  - name: member
    as: authenticated
    expect:
      contains: [Write the decision down (30 November 2026)]
