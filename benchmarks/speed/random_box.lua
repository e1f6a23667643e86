-- For wrk: posts a body with a random box's number in it, and counts the replies that are no answer.
-- Arguments: the body, with %d for the number; how many boxes there are; a seed.
local threads, body, boxes = {}, nil, nil
failed = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  body, boxes = arguments[1], tonumber(arguments[2])
  math.randomseed(tonumber(arguments[3]))
  wrk.headers["Content-Type"] = "application/json"
end

function request()
  return wrk.format("POST", nil, nil, body:format(math.random(0, boxes - 1)))
end

function response(status, _, reply)
  if status ~= 200 or reply:find('"errors"', 1, true) then failed = failed + 1 end
end

function done(summary)
  local errors = summary.errors
  local total = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do total = total + thread:get("failed") end
  print(string.format('{"requests": %d, "seconds": %f, "failed": %d}', summary.requests, summary.duration / 1e6, total))
end
