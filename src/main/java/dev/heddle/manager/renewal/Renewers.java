package dev.heddle.manager.renewal;

/** What the tokens of all applications share. */
record Renewers(TokenIssuers issuers, RenewalSettings settings, IssuerCalls calls, SharedTokens tokens) {}
