description: Says who the server takes the caller to be.
access: authenticated
body: "{{ persona }} in [{{ groups | join(', ') }}]"
