package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/proc/units"
)

// A quota is shown as a warning from quotaLow percent, and as an alarm from quotaNearlySpent.
const quotaLow, quotaNearlySpent = 75, 90

const atAPIPrices = "at API prices"

var costColumn = column{
	title: "COST", least: len("unpriced"), need: extra, right: true, cut: whole, sortedBy: byCost,
	text: func(e entry) string {
		if e.Usage == nil {
			return "-"
		}
		return e.Usage.ShortCost()
	},
	style: func(e entry) textStyle {
		if e.Usage == nil || e.Usage.Unpriced() {
			return faint
		}
		return plain
	},
	meaning: "all that it and its subagents have cost. With +, some of its tokens are unpriced",
}

var spendingTerms = []gloss{
	{word: "today", meaning: "what all agents have cost since midnight, on each host by its own clock"},
	{word: "burn", meaning: "the cost of the last ten minutes, as dollars an hour"},
	{word: "unpriced", meaning: "the model's price is not known. A [[price]] in the config adds it"},
	{word: "API prices", meaning: "a subscription pays for some of it, so the dollars are not a bill"},
	{word: "quota", meaning: "the share of a plan's 5h or 7d window that was used when the agent last heard"},
	{word: "counting", meaning: "old transcripts are still being read, so the figures are too low"},
}

// usageOf is a row's usage, which is zero if none is on record.
func usageOf(row *model.Session) model.SessionUsage {
	if row.Usage == nil {
		return model.SessionUsage{}
	}
	return *row.Usage
}

// compareCosts puts the dearest first, and orders unpriced rows by their tokens.
func compareCosts(a, b *model.Session) int {
	first, second := usageOf(a), usageOf(b)
	return cmp.Or(cmp.Compare(second.CostUSD, first.CostUSD), cmp.Compare(second.TotalTokens, first.TotalTokens))
}

// todayFigure is the header's total. It is "" on a day with nothing to count.
func todayFigure(total model.Spending, cells int) string {
	switch {
	case total.Counting != nil:
		return fmt.Sprintf("counting %d%%", total.Counting.Percent())
	case total.Today.TotalTokens == 0:
		return ""
	}
	return textIf(cells >= narrow || total.Today.Unpriced(), "today ") + total.Today.ShortCost()
}

// spendingLine stands under the header, with the quotas on the left and the notes on today's total on the right.
// What does not fit is left out whole, the least pressing first.
func spendingLine(total model.Spending, now time.Time, cells int) string {
	var left, right []string
	add := func(side *[]string, text string) bool {
		fits := width(strings.Join(slices.Concat(left, right, []string{text}), "  ")) <= cells
		if fits && text != "" {
			*side = append(*side, text)
		}
		return fits
	}
	addQuota := func(q model.Quota) bool {
		return add(&left, faint.Render(q.Title())+" "+quotaUsed(q)+" "+faint.Render(quotaTimes(q, now)))
	}
	if len(total.Quotas) > 0 && !addQuota(total.Quotas[0]) {
		fullest := total.Quotas[0]
		add(&left, faint.Render(fullest.Title())+" "+quotaUsed(fullest)+" "+faint.Render(quotaAge(fullest, now)))
	}
	add(&right, textIf(total.Today.AtAPIPrices && !total.Today.Unpriced(), atAPIPrices))
	add(&right, burnWords(total.BurnUSDPerHour))
	add(&right, unpricedWords(total.Today))
	for i := 1; i < len(total.Quotas) && addQuota(total.Quotas[i]); {
		i++
	}
	if len(right) == 0 {
		return strings.Join(left, "  ")
	}
	slices.Reverse(right)
	quotas := strings.Join(left, "  ")
	return quotas + fitRight(faint.Render(strings.Join(right, "  ")), cells-width(quotas))
}

// withSpending gives the spending line the banner's place while that is free, or a line above a warning if there is room.
// A notice replaces one of the two lines, and so never pushes the list down.
func (d *dashboard) withSpending(banner []string) []string {
	total := d.snapshot.TotalSpending()
	line := spendingLine(total, d.snapshot.Time.Time, d.size.width)
	if line == "" || d.pager.page != listPage || d.recent.on {
		return banner
	}
	spare := d.size.height - d.list.height() - 3
	if warning, _ := worstWarning(d.snapshot); warning != "" {
		if spare >= 2 {
			return append([]string{line}, banner...)
		}
		return banner
	}
	nearlySpent := len(total.Quotas) > 0 && total.Quotas[0].UsedPercent >= quotaNearlySpent
	if len(banner) == 0 && (spare >= 1 || nearlySpent || d.onWall()) {
		return []string{line}
	}
	return banner
}

func quotaStyle(q model.Quota) textStyle {
	switch {
	case q.UsedPercent >= quotaNearlySpent:
		return bad
	case q.UsedPercent >= quotaLow:
		return caution
	}
	return plain
}

// quotaUsed rounds down, so that 100% means that nothing is left.
func quotaUsed(q model.Quota) string {
	return quotaStyle(q).Render(fmt.Sprintf("%d%%", int(q.UsedPercent)))
}

func quotaAge(q model.Quota, now time.Time) string {
	return "(" + units.Span(now.Sub(q.ObservedAt.Time)) + " ago)"
}

func quotaTimes(q model.Quota, now time.Time) string {
	return quotaAge(q, now) + prefixed(" ", q.Resets(now))
}

func burnWords(usdPerHour float64) string {
	return textIf(usdPerHour > 0, "burn "+model.Amount(usdPerHour)+"/h")
}

func unpricedWords(usage model.Usage) string {
	return textIf(usage.UnpricedTokens > 0, units.Quantity(usage.UnpricedTokens)+" tokens unpriced")
}

// usageLines give a cost with all that qualifies it, and under it the tokens.
func usageLines(title string, usage model.Usage, burn float64, cells int) []string {
	cost := usage.ShortCost() + textIf(usage.AtAPIPrices && !usage.Unpriced(), " "+atAPIPrices)
	kinds := fmt.Sprintf("%s: %s in, %s out, %s cache read, %s cache write",
		units.Quantity(usage.TotalTokens), units.Quantity(usage.InputTokens), units.Quantity(usage.OutputTokens),
		units.Quantity(usage.CacheReadTokens), units.Quantity(usage.CacheWriteTokens))
	unpriced := textIf(!usage.Unpriced(), unpricedWords(usage))
	return slices.Concat(
		labelled(title, cells, cost, unpriced, burnWords(burn), units.Count(int(usage.Calls), "call")),
		labelled("tokens", cells, textIf(usage.TotalTokens > 0, kinds)),
	)
}

func costLines(row model.Session, cells int) []string {
	if row.Usage == nil {
		return nil
	}
	return usageLines("cost", row.Usage.Usage, row.Usage.BurnUSDPerHour, cells)
}
