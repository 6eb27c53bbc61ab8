"""Project the roles, names and coreference chains of a UD AnCora file onto a constituent treebank's trees."""
