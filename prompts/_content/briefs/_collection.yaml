label: Brief
label_plural: Briefs
access: authenticated
