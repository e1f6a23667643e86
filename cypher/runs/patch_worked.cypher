MATCH (patch:Patch {id: $attempt + '-patch', signature: $signature})
SET patch.worked = true
