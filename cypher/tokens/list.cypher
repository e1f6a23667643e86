MATCH (token:Token)
// include token
ORDER BY name
