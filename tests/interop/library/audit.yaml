description: For the owner alone.
access: admin
body: Audit the site.
