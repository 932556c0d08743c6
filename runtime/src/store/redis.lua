-- Every operation of the store, so that each is atomic and uses Redis's clock and no replica's.
-- Each one can be sent twice, since a reply may be lost. It returns {outcome, text}.

local record = KEYS[1]   -- hash: state, text, and while it runs, attempt and lease_end
local expiries = KEYS[2] -- sorted set: every record, by when it expires
local finished = KEYS[3] -- sorted set: the finished records, oldest first
local sizes = KEYS[4]    -- hash: the bytes of each finished record, their `total`, and a `sequence`

local operation, text = ARGV[1], ARGV[2]
local lifetime_ms, attempt = tonumber(ARGV[3]), ARGV[4]
local lease_ms, max_records, max_bytes = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local when_full = ARGV[8]

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local state = redis.call('HGET', record, 'state')

-- Some versions of Redis write a round number as 1.8e+12, which their own commands then refuse.
local function digits(number)
  return string.format('%.0f', number)
end

local function finished_bytes()
  return tonumber(redis.call('HGET', sizes, 'total') or 0)
end

local function release_bytes(name)
  local size = tonumber(redis.call('HGET', sizes, name) or 0)
  redis.call('ZREM', finished, name)
  redis.call('HDEL', sizes, name)
  if size > 0 then redis.call('HINCRBY', sizes, 'total', digits(-size)) end
end

-- Redis expires the records by itself. This takes them out of the counts, a batch at a time, so
-- that no single call holds Redis up.
local function forget_expired()
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', expiries, '-inf', '(' .. now, 'LIMIT', 0, 1000)) do
    redis.call('ZREM', expiries, name)
    release_bytes(name)
  end
end

-- The counts expire together with the last record, so an unused store leaves nothing behind.
local function keep_counts()
  local last_expiry = redis.call('ZRANGE', expiries, -1, -1, 'WITHSCORES')[2]
  for _, name in ipairs({expiries, finished, sizes}) do
    redis.call('PEXPIREAT', name, digits(last_expiry))
  end
end

local function keep_for_lifetime()
  if redis.call('PTTL', record) < lifetime_ms then
    redis.call('PEXPIREAT', record, digits(now + lifetime_ms))
    redis.call('ZADD', expiries, now + lifetime_ms, record)
    keep_counts()
  end
end

local function discard_oldest()
  while finished_bytes() > max_bytes do
    local oldest = redis.call('ZRANGE', finished, 0, 0)[1]
    if not oldest then return end
    release_bytes(oldest)
    if redis.call('EXISTS', oldest) == 1 then
      redis.call('HSET', oldest, 'state', 'discarded', 'text', '')
    end
  end
end

local operations = {}

function operations.reserve()
  if state then
    keep_for_lifetime()
    -- The same attempt again: its first reply was lost, and the record is still its own.
    return redis.call('HGET', record, 'attempt') == attempt and 'new' or 'duplicate'
  end
  forget_expired()
  release_bytes(record)
  if finished_bytes() > max_bytes or redis.call('ZCARD', expiries) >= max_records then
    return 'full'
  end
  redis.call('HSET', record, 'state', 'running', 'text', text, 'attempt', attempt, 'lease_end', now + lease_ms)
  keep_for_lifetime()
  return 'new'
end

function operations.read()
  if not state then return 'missing' end
  -- Written down, so that a replica that was only paused cannot revive what was seen to fail.
  if state == 'running' and tonumber(redis.call('HGET', record, 'lease_end')) < now then
    state = 'abandoned'
    redis.call('HSET', record, 'state', state)
  end
  return state, redis.call('HGET', record, 'text')
end

function operations.renew()
  if state ~= 'running' then return 'not_running' end
  redis.call('HSET', record, 'text', text, 'lease_end', now + lease_ms)
  return 'stored'
end

function operations.finish()
  if state ~= 'running' then return 'not_running' end
  redis.call('HSET', record, 'state', 'finished', 'text', text)
  redis.call('ZADD', finished, redis.call('HINCRBY', sizes, 'sequence', 1), record)
  redis.call('HSET', sizes, record, #text)
  redis.call('HINCRBY', sizes, 'total', digits(#text))
  keep_counts()
  if when_full == 'discard_oldest' then discard_oldest() end
  return 'stored'
end

local outcome, stored_text = operations[operation]()
return {outcome, stored_text or ''}
