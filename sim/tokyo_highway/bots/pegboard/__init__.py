"""The bots of the pegboard edition, and the plan on which they look ahead."""
