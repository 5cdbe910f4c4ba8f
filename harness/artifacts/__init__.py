"""Reading, comparing and repairing delivered files: workbooks, documents, data and patches."""
