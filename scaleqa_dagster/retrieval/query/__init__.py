"""What a query asks for beside its words: filters, phrases and named cases. Also files of queries."""
