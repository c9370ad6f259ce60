label: Recent posts
access: authenticated
collection: blog
sort: -date
limit: 3
fields: [id, title, date]
