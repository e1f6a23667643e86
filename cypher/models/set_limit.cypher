MERGE (limit:ModelLimit {measure: $measure})
SET limit.value = $value
