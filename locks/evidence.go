package locks

import (
	"fmt"
	"strconv"
	"time"

	"agentwall/proc"
)

// evidence lists the facts behind a verdict. Times are in UTC, so that the
// text is the same for every reader.
func evidence(c Claim, o Observation) []string {
	var facts []string
	if !c.Time().IsZero() {
		facts = append(facts, "written "+utc(c.Time()))
	}
	if c.PID > 0 && !c.LockOnly {
		facts = append(facts, "names pid "+strconv.Itoa(c.PID)+recordedStart(c.Start))
	}
	if c.Origin.Namespace != 0 && c.Origin.Namespace != o.Machine.Namespace {
		facts = append(facts, fmt.Sprintf("its pid namespace is %d, ours is %d", c.Origin.Namespace, o.Machine.Namespace))
		for _, p := range o.Inmates {
			if !otherNamespace(c, p.Namespace) {
				facts = append(facts, fmt.Sprintf("pid %d is %s, is pid %d in its own pid namespace, and started at tick %d", p.PID, p.Comm, c.PID, p.Start))
			}
		}
		return facts
	}
	if o.Presence == proc.Present {
		p := o.Process
		fact := fmt.Sprintf("pid %d is %s, started %s", p.PID, p.Comm, utc(p.Started))
		if c.Start.Kind == StartTicks {
			fact += fmt.Sprintf(" at tick %d", p.Start)
		}
		if o.Clock.Ahead != 0 {
			fact += fmt.Sprintf(", in a time namespace whose boot clock is %+gs from ours", o.Clock.Ahead.Seconds())
		}
		facts = append(facts, fact)
	}
	for _, s := range o.Sandboxed {
		facts = append(facts, fmt.Sprintf("pid %d is %s, and is pid %d in its own pid namespace", s.PID, s.Comm, c.PID))
	}
	return facts
}

func recordedStart(s Start) string {
	switch s.Kind {
	case StartTicks:
		return ", started at tick " + strconv.FormatUint(s.Value, 10)
	case StartMicros:
		return ", started " + utc(time.UnixMicro(int64(s.Value)))
	case StartClock:
		return ", started " + utc(time.Unix(int64(s.Value), 0))
	case StartUnknown:
		return ", with a start time in an unknown form"
	default:
		return ", with no start time"
	}
}

func utc(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
