-- Runs the steps of one Transaction. Step i works on KEYS[i], and ARGV[i] holds three MessagePack
-- lists: its name and options, fields, and a value for each field. Redis never rolls a script back,
-- so transaction.py puts the checks first. A check that fails ends the script with its key.

local steps = {}

local function read(key, fields)
  return redis.call('HMGET', key, unpack(fields))
end

-- A field with no value given must be absent.
function steps.expect(key, fields, values)
  local held = read(key, fields)
  for i = 1, #fields do
    if held[i] ~= (values[i] or false) then return key end
  end
end

function steps.call(key, arguments, _, command)
  redis.call(command, key, unpack(arguments))
end

-- Each field becomes change(what it holds, its value). Nil leaves it alone, and '' removes it.
local function update(key, fields, values, change)
  local held, written, removed, n = read(key, fields), {}, {}, 0
  for i = 1, #fields do
    local new = change(held[i], values[i])
    if new == '' then
      removed[#removed + 1] = fields[i]
    elseif new then
      written[n + 1], written[n + 2], n = fields[i], new, n + 2
    end
  end
  if n > 0 then redis.call('HSET', key, unpack(written)) end
  if #removed > 0 then redis.call('HDEL', key, unpack(removed)) end
end

function steps.highest(key, fields, values)
  update(key, fields, values, function(old, new)
    if not old or tonumber(new) > tonumber(old) then return new end
  end)
end

function steps.lowest(key, fields, values)
  update(key, fields, values, function(old, new)
    if not old or tonumber(new) < tonumber(old) then return new end
  end)
end

-- History: a value is a run of entries of one size, each starting with a post's key and its time.

function steps.append(key, fields, values, most_bytes)
  local keep = tonumber(most_bytes)
  update(key, fields, values, function(old, new)
    if old and #new < keep then return string.sub(old, #new - keep) .. new end
    return #new > keep and string.sub(new, -keep) or new
  end)
end

function steps.cut(key, fields, posts, entry_size)
  local size = tonumber(entry_size)
  update(key, fields, posts, function(old, post)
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

-- Removes the fields that have no entry since a time.
function steps.expire(key, fields, _, entry_size, time)
  local size, cutoff = tonumber(entry_size), tonumber(time)
  update(key, fields, {}, function(old)
    if not old then return end
    for at = #old - size + 9, 1, -size do
      if struct.unpack('<d', old, at) >= cutoff then return end
    end
    return ''
  end)
end

-- Rollups: a value is its length when it was last summed, then rows of a cell, counts and sums
-- (ROW in rollup_rows.py). Rows are appended, and summed by cell whenever the value has doubled.

local ROW, ROW_SIZE, SLACK = '<c6hhhhhhhhhhhhiiiiii', 54, 2048
-- Where the numbers are, in a row that is unpacked into a table.
local FIRST, LAST_COUNT, LAST = 2, 13, 19
local MOST_A_ROW = 30000

-- A cell whose counts are too large for one row is cut into equal parts.
local function add_packed(packed, sum)
  local most = math.max(unpack(sum, FIRST, LAST_COUNT))
  local least = math.min(unpack(sum, FIRST, LAST_COUNT))
  for parts = math.ceil(math.max(most, -least) / MOST_A_ROW), 2, -1 do
    local part = { sum[1] }
    for i = FIRST, LAST do
      part[i] = math.floor(sum[i] / parts)
      sum[i] = sum[i] - part[i]
    end
    packed[#packed + 1] = struct.pack(ROW, unpack(part))
  end
  packed[#packed + 1] = struct.pack(ROW, unpack(sum, 1, LAST))
end

local function summed(rows)
  -- Most cells have one row, which is never unpacked.
  local starts, sums, cells, packed = {}, {}, {}, {}
  for at = 5, #rows, ROW_SIZE do
    local cell = string.sub(rows, at, at + 5)
    if starts[cell] then
      local row = { struct.unpack(ROW, rows, at) }
      local sum = sums[cell] or { struct.unpack(ROW, rows, starts[cell]) }
      for i = FIRST, LAST do sum[i] = sum[i] + row[i] end
      sums[cell] = sum
    else
      starts[cell], cells[#cells + 1] = at, cell
    end
  end
  for _, cell in ipairs(cells) do
    if sums[cell] then
      add_packed(packed, sums[cell])
    else
      packed[#packed + 1] = string.sub(rows, starts[cell], starts[cell] + ROW_SIZE - 1)
    end
  end
  return struct.pack('<i', #packed * ROW_SIZE) .. table.concat(packed)
end

function steps.add(key, fields, values)
  update(key, fields, values, function(old, new)
    local rows = (old or '\0\0\0\0') .. new
    return #rows > 2 * struct.unpack('<i', rows) + SLACK and summed(rows) or rows
  end)
end

for i, key in ipairs(KEYS) do
  local step, fields, values = cmsgpack.unpack(ARGV[i])
  local failed = steps[step[1]](key, fields, values, unpack(step, 2))
  if failed then return failed end
end
