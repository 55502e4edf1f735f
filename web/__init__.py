"""Routes and markup."""
