description: A prompt that embeds a resource.
access: public
arguments:
  - {name: resourceUri, description: What to call the resource, required: true}
messages:
  - role: user
    content:
      - type: resource
        resource: {uri: "{{ args.resourceUri }}", mimeType: text/plain, text: Three short lines of notes.}
      - {type: text, text: Sum up the notes above.}
