MERGE (canary:Canary {number: $canary.number})
SET canary = $canary
