// Writes table.jsonl and LICENSE.genai-prices from the newest release of genai-prices, or from the version
// that is given as the argument. Run it with `go generate ./model/usage/prices`; it needs Node and npm.
// It also writes testdata/calc_price.jsonl, the library's own answers, which a test compares with ours.
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const library = '@pydantic/genai-prices'
// The makers of models. A reseller's price is left out, since a transcript seldom says who served a call.
const makers = ['anthropic', 'openai', 'google', 'x-ai', 'deepseek', 'mistral', 'moonshotai', 'minimax', 'zai']
const rateKeys = {
  input: 'input_mtok', output: 'output_mtok', cache_read: 'cache_read_mtok', cache_write: 'cache_write_mtok',
  cache_write_1h: 'cache_write_1h_mtok', web_searches: 'web_searches_kcount',
}

const folder = mkdtempSync(join(tmpdir(), 'prices-'))
const npm = (...args) => execFileSync('npm', args, { cwd: folder, encoding: 'utf8' })
npm('install', '--prefix', folder, '--ignore-scripts', `${library}@${process.argv[2] ?? 'latest'}`)
const installed = join(folder, 'node_modules', library)
const { version } = JSON.parse(readFileSync(join(installed, 'package.json')))
const date = JSON.parse(npm('view', library, 'time', '--json'))[version].slice(0, 10)
const { calcPrice, waitForUpdate } = await import(join(installed, 'dist/index.js'))
const providers = await waitForUpdate()
copyFileSync(join(installed, 'LICENSE'), 'LICENSE.genai-prices')
rmSync(folder, { recursive: true })

const modelsOf = id => providers.find(provider => provider.id === id).models
const spelled = name => name.toLowerCase().replaceAll('.', '-')
const literals = match => (match.or ?? match.and)?.flatMap(literals) ?? [match.equals ?? match.starts_with ?? match.contains ?? []].flat()
const minutes = time => Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5))

// rates turns one set of prices into a rate for each long-context tier.
function rates(prices, constraint, fast) {
  const starts = new Set([0, ...Object.values(rateKeys).flatMap(key => prices[key]?.tiers?.map(tier => tier.start) ?? [])])
  return [...starts].sort((a, b) => a - b).map(above => {
    const rate = { fast, from: constraint?.start_date, above: above || undefined }
    if (constraint?.start_time) rate.utc_minutes = [minutes(constraint.start_time), minutes(constraint.end_time)]
    for (const [ours, theirs] of Object.entries(rateKeys)) {
      const price = prices[theirs]
      rate[ours] = price?.tiers ? price.tiers.findLast(tier => tier.start <= above)?.price ?? price.base : price
    }
    return rate
  })
}

// fastRates come from the model's own variant, or else from the entry that OpenRouter lists for its fast mode.
function fastRates(maker, model, standard) {
  const variants = (model.price_variants ?? []).filter(variant => variant.when.service_tier === 'fast').reverse()
  if (variants.length) return variants.flatMap((variant, i) => rates({ ...standard, ...variant.prices }, i ? variant.constraint : undefined, true))
  const listed = modelsOf('openrouter').find(other => spelled(other.id) === spelled(`${maker}/${model.id}-fast`))?.prices
  if (!listed || maker !== 'anthropic') return []
  const hour = standard.cache_write_1h_mtok * listed.input_mtok / standard.input_mtok
  return rates({ ...standard, cache_write_1h_mtok: hour, ...listed }, undefined, true)
}

// answers are the library's prices for a short and a long call, on two days and at two times of day.
function answers(maker, name) {
  return ['2025-06-01T02:00:00Z', '2027-02-01T20:00:00Z'].flatMap(time => [1, 100].map(scale => {
    const usage = {
      input_tokens: 15000 * scale, output_tokens: 700, cache_read_tokens: 8000 * scale, cache_write_tokens: 6000 * scale,
      cache_write_1h_tokens: 2000 * scale, web_searches: 3,
    }
    return Number(calcPrice(usage, name, { providerId: maker, timestamp: new Date(time) }).total_price.toFixed(8))
  }))
}

const table = [{ version, date }]
const checks = []
const taken = new Set()
for (const maker of makers) {
  for (const model of modelsOf(maker)) {
    const periods = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }]
    const isForText = periods.every(({ prices }) => prices.input_mtok && prices.output_mtok)
    if (!isForText || maker !== 'anthropic' && model.id.startsWith('claude')) continue
    const names = [model.id, ...literals(model.match)].filter(name => {
      const isNew = /^[^/]*[a-z0-9]$/i.test(name) && !taken.has(spelled(name))
      return isNew && calcPrice({}, name, { providerId: maker })?.model.id === model.id && taken.add(spelled(name))
    })
    if (!names.length) continue
    const standard = periods.flatMap(({ prices, constraint }) => rates(prices, constraint))
    table.push({ names: names.map(spelled), rates: [...standard, ...fastRates(maker, model, periods.at(-1).prices)] })
    checks.push({ model: names.at(-1), usd: answers(maker, names.at(-1)) })
  }
}
const write = (file, lines) => writeFileSync(file, lines.map(line => JSON.stringify(line) + '\n').join(''))
write('table.jsonl', table)
write('testdata/calc_price.jsonl', checks)
