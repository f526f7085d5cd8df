"""Networks: what a genome becomes, and what a task is handed."""
