-- Works in Neovim as a user would, and prints what the editor then has.

local function say(text)
  io.stdout:write(text .. '\n')
end

local function wait_for(find)
  local found
  vim.wait(90000, function()
    found = find()
    return found ~= nil
  end, 20)
  return assert(found, 'waited in vain')
end

local function marked(is_wanted)
  return wait_for(function()
    return vim.iter(vim.diagnostic.get(0)):find(is_wanted)
  end)
end

local function words(mark)
  return vim.api.nvim_buf_get_text(0, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1]
end

local function session()
  local violation = marked(function(mark) return mark.code == 'missing-call' or mark.code == 'unexpected-call' end)
  local line = violation.user_data.lsp.relatedInformation[1].location.uri
  say(('violation at line %d, from %s'):format(violation.lnum + 1, vim.fs.basename(line)))
  say('dimmed: ' .. words(marked(function(mark) return mark._tags and mark._tags.unnecessary end)))
  say('count: ' .. wait_for(function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):find(function(it) return it.inlay_hint.position.line == 13 end)
  end).inlay_hint.label)

  say('lens: ' .. wait_for(function() return vim.lsp.codelens.get({ bufnr = 0 })[1] end).lens.command.title)

  vim.fn.setline(9, 'till -> cart : totl() 😀')
  say('error: ' .. words(marked(function(mark) return mark.code == 'stale' end)))
  vim.fn.cursor(9, 17)
  vim.lsp.buf.code_action({ apply = true })
  say('mended: ' .. wait_for(function() return vim.fn.getline(9):match('.*total.*') end))

  vim.fn.setline(16, 'till -> cart : x')
  vim.fn.cursor(16, 16)
  local answers = vim.lsp.buf_request_sync(0, 'textDocument/completion', vim.lsp.util.make_position_params(0, 'utf-16'), 90000)
  local methods = vim.iter(select(2, next(answers)).result.items):map(function(it) return it.label ~= 'new' and it.label or nil end):totable()
  table.sort(methods)
  say('offered: ' .. table.concat(methods, ' '))

  vim.fn.cursor(11, 19)
  vim.lsp.buf.definition()
  say('went to: ' .. wait_for(function() return vim.fn.expand('%:t'):match('.*%.java') end) .. ':' .. vim.fn.line('.'))
end

local is_done, fault = pcall(session)
io.stderr:write(fault or '')
vim.cmd(is_done and 'qall!' or 'cquit!')
