// include aliases
  AND alias.entity = $id
RETURN alias.id AS id
