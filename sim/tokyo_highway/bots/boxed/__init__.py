"""The bots of the boxed edition, and the plan on which they look ahead."""
