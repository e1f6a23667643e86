// token -> its columns, less the hash.
RETURN token.id AS id, token.name AS name, token.may_write AS may_write, token.worlds AS worlds, token.rate AS rate,
  token.created_us AS created_us, token.expires_us AS expires_us
