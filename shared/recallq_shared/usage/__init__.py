"""What each brain has used, by day in UTC."""
