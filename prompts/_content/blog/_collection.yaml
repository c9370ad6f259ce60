label: Post
label_plural: Posts
access: public
hidden_fields: [notes]
