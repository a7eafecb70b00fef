package flow

import "github.com/jitkit/jitkit/codestream"

// checkLoops warns of each cycle on which the thread cannot be stopped. It
// searches depth first without passing a safepoint: an edge back to the current
// path closes such a cycle.
func (v *Verifier) checkLoops() {
	const (
		unseen = iota
		onPath
		warned // and on the path
		done
	)
	nodes := v.graph.Nodes
	state := make([]uint8, len(nodes))
	for i := range v.code.Sites {
		if s := &v.code.Sites[i]; stopsThread(s) && v.graph.At(int(s.PC)) != nil {
			state[v.graph.Index(int(s.PC))] = done
		}
	}
	type step struct{ node, nextSuccessor int }
	var path []step
	for root := range nodes {
		if state[root] == unseen {
			state[root], path = onPath, append(path, step{node: root})
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			from := &nodes[top.node]
			if top.nextSuccessor == len(from.Successors) {
				state[top.node], path = done, path[:len(path)-1]
				continue
			}
			to := v.graph.Index(from.Successors[top.nextSuccessor])
			switch top.nextSuccessor++; {
			case to < 0:
			case state[to] == unseen:
				state[to], path = onPath, append(path, step{node: to})
			case state[to] == onPath:
				state[to] = warned
				v.warn(nodes[to].PC, "a loop through here and %#x has no poll and no call, so nothing can stop the thread while it runs", from.PC)
			}
		}
	}
}

func stopsThread(s *codestream.Site) bool {
	return s.Kind == codestream.SiteSafepoint || s.Kind == codestream.SiteCall || s.Kind == codestream.SiteForeignCall && s.Debug != nil
}
