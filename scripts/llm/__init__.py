"""Model calls for every recipe: requests, dialects, the limiter, the call log and the budget."""
