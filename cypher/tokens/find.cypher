MATCH (token:Token {sha256: $sha256})
// include token
