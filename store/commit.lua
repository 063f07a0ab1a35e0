-- Runs the steps of one Transaction. Step i works on KEYS[i]; ARGV holds, for each step, its name,
-- the number of its arguments and then those. Redis never rolls a script back, so transaction.py
-- puts the checks first, and a check that fails ends the script with the name of its key.

local steps = {}

-- Arguments: fields, then the value that each must have.
function steps.expect(key, first, last)
  local count = (last - first + 1) / 2
  local held = redis.call('HMGET', key, unpack(ARGV, first, first + count - 1))
  for i = 1, count do
    if held[i] ~= ARGV[first + count + i - 1] then return key end
  end
end

function steps.absent(key, first, last)
  local held = redis.call('HMGET', key, unpack(ARGV, first, last))
  for i = 1, #held do
    if held[i] then return key end
  end
end

function steps.call(key, first, last)
  redis.call(ARGV[first], key, unpack(ARGV, first + 1, last))
end

-- Arguments: fields, then a value for each. A field becomes change(what it holds, its value);
-- nil leaves it as it is, and an empty string removes it.
local function update(key, first, last, change)
  local count = (last - first + 1) / 2
  local held = redis.call('HMGET', key, unpack(ARGV, first, first + count - 1))
  local written, removed, n = {}, {}, 0
  for i = 1, count do
    local new = change(held[i], ARGV[first + count + i - 1])
    if new == '' then
      removed[#removed + 1] = ARGV[first + i - 1]
    elseif new then
      written[n + 1], written[n + 2], n = ARGV[first + i - 1], new, n + 2
    end
  end
  if n > 0 then redis.call('HSET', key, unpack(written)) end
  if #removed > 0 then redis.call('HDEL', key, unpack(removed)) end
end

function steps.highest(key, first, last)
  update(key, first, last, function(old, new)
    if not old or tonumber(new) > tonumber(old) then return new end
  end)
end

function steps.lowest(key, first, last)
  update(key, first, last, function(old, new)
    if not old or tonumber(new) < tonumber(old) then return new end
  end)
end

-- History: a value is a run of entries of one size, each starting with a post's key and its time.

function steps.append(key, first, last)
  local keep = tonumber(ARGV[first])
  update(key, first + 1, last, function(old, new)
    if old and #new < keep then return string.sub(old, #new - keep) .. new end
    return #new > keep and string.sub(new, -keep) or new
  end)
end

function steps.cut(key, first, last)
  local size = tonumber(ARGV[first])
  update(key, first + 1, last, function(old, post)
    if not old then return end
    local kept = {}
    for at = 1, #old, size do
      if string.sub(old, at, at + 7) ~= post then
        kept[#kept + 1] = string.sub(old, at, at + size - 1)
      end
    end
    return table.concat(kept)
  end)
end

-- Arguments: the size of an entry, a time, then fields. Removes those with no entry since the time.
function steps.expire(key, first, last)
  local size, cutoff = tonumber(ARGV[first]), tonumber(ARGV[first + 1])
  local held, stale = redis.call('HMGET', key, unpack(ARGV, first + 2, last)), {}
  for i = 1, #held do
    if held[i] then
      local at = #held[i] - size + 9
      while at > 0 and struct.unpack('<d', held[i], at) < cutoff do at = at - size end
      if at < 1 then stale[#stale + 1] = ARGV[first + 1 + i] end
    end
  end
  if #stale > 0 then redis.call('HDEL', key, unpack(stale)) end
end

-- Rollups: a value is its length when it was last summed, then rows of a cell and four counts
-- (ROW in counting.py). Rows are appended, and summed by cell whenever the value has doubled.

local ROW, ROW_SIZE, SLACK = '<c6iiii', 22, 1024

local function summed(rows)
  local sums, cells = {}, {}
  for at = 5, #rows, ROW_SIZE do
    local cell, posts, authors, folded, negativity = struct.unpack(ROW, rows, at)
    local sum = sums[cell]
    if sum then
      sum[1], sum[2] = sum[1] + posts, sum[2] + authors
      sum[3], sum[4] = sum[3] + folded, sum[4] + negativity
    else
      sums[cell], cells[#cells + 1] = { posts, authors, folded, negativity }, cell
    end
  end
  for i, cell in ipairs(cells) do cells[i] = struct.pack(ROW, cell, unpack(sums[cell])) end
  return struct.pack('<i', #cells * ROW_SIZE) .. table.concat(cells)
end

function steps.add(key, first, last)
  update(key, first, last, function(old, new)
    local rows = (old or '\0\0\0\0') .. new
    return #rows > 2 * struct.unpack('<i', rows) + SLACK and summed(rows) or rows
  end)
end

local at = 1
for _, key in ipairs(KEYS) do
  local last = at + 1 + tonumber(ARGV[at + 1])
  local failed = steps[ARGV[at]](key, at + 2, last)
  if failed then return failed end
  at = last + 1
end
