package nmethod

import (
	"encoding/binary"
	"io"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/jitkit/jitkit/guest"
	"github.com/jitkit/jitkit/internal/sys"
)

// StartProfile samples the time that the runtime's threads spend in compiled
// code, 100 times in a second of CPU time. stop writes the profile to w, for
// go tool pprof. Inlined scopes are inlined functions there, and bcis are lines.
func (rt *Runtime) StartProfile(w io.Writer) (stop func() error, err error) {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	start := time.Now()
	p := &profiler{
		profile: profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu},
			PeriodType: cpu, Period: int64(sys.TickPeriod), TimeNanos: start.UnixNano(),
			Mapping: []*profile.Mapping{{ID: 1, File: "guest code", HasFunctions: true, HasLineNumbers: true, HasInlineFrames: true}},
		},
		functions: map[string]*profile.Function{}, locations: map[string]*profile.Location{}, samples: map[string]*profile.Sample{},
	}
	stopSampling, err := rt.vm().StartSampling(p.add)
	if err != nil {
		return nil, err
	}
	return sync.OnceValue(func() error {
		stopSampling()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.profile.DurationNanos = int64(time.Since(start))
		return p.profile.Write(w)
	}), nil
}

// profiler gathers samples. Equal stacks share one, so its size does not grow with time.
type profiler struct {
	mu        sync.Mutex
	profile   profile.Profile
	functions map[string]*profile.Function
	locations map[string]*profile.Location
	samples   map[string]*profile.Sample
}

func (p *profiler) add(trace guest.Trace, ticks uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var key []byte
	var stack []*profile.Location
	for start, i := 0, 0; i < len(trace); i++ {
		if !trace[i].Inlined {
			l := p.location(trace[start : i+1])
			stack, key, start = append(stack, l), binary.AppendUvarint(key, l.ID), i+1
		}
	}
	s := p.samples[string(key)]
	if s == nil {
		s = &profile.Sample{Location: stack, Value: make([]int64, 2)}
		p.samples[string(key)], p.profile.Sample = s, append(p.profile.Sample, s)
	}
	s.Value[0] += int64(ticks)
	s.Value[1] += int64(ticks) * p.profile.Period
}

// location returns the place in one frame that has the given scopes.
func (p *profiler) location(scopes guest.Trace) *profile.Location {
	key := scopes.String()
	l := p.locations[key]
	if l == nil {
		l = &profile.Location{ID: uint64(len(p.locations) + 1), Mapping: p.profile.Mapping[0]}
		for _, scope := range scopes {
			l.Line = append(l.Line, profile.Line{Function: p.function(scope.Method), Line: int64(max(scope.BCI, 0))})
		}
		p.locations[key], p.profile.Location = l, append(p.profile.Location, l)
	}
	return l
}

func (p *profiler) function(name string) *profile.Function {
	f := p.functions[name]
	if f == nil {
		f = &profile.Function{ID: uint64(len(p.functions) + 1), Name: name}
		p.functions[name], p.profile.Function = f, append(p.profile.Function, f)
	}
	return f
}
