"""Changed facts: small chats in which a later message replaces a fact, or only looks as if it did."""
