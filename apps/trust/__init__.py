"""What a guard's word is worth, in whole numbers, so that the server and every auditor get the same."""
