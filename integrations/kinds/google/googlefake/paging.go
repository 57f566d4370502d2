package googlefake

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
)

// Stutter makes each list put some empty pages before every page, which then has at most a size. Google may do both.
func (s *Server) Stutter(emptyPages, size int) {
	defer s.lock()()
	s.gaps, s.pageSize = emptyPages, size
}

// page returns a part of a list under a member's name. A token is good only with the parameters that it came from.
func (r *request) page(member string, all []Object, usual, most int) any {
	size, _ := strconv.Atoi(r.get("maxResults") + r.get("pageSize")) // the discovery document has checked it
	size = min(cmp.Or(size, usual), most, cmp.Or(r.server.pageSize, most))
	others := r.URL.Query()
	others.Del("pageToken")
	digest := crc32.ChecksumIEEE([]byte(r.URL.Path + others.Encode()))
	var from, gaps int
	if token := r.get("pageToken"); token != "" {
		var given uint32
		if _, err := fmt.Sscanf(token, "%d-%d-%d", &given, &from, &gaps); err != nil || given != digest {
			return invalid("Invalid pageToken")
		}
	}
	answer, to := Object{}, min(from+size, len(all))
	if gaps < r.server.gaps {
		return Object{"nextPageToken": fmt.Sprintf("%d-%d-%d", digest, from, gaps+1)}
	}
	if from < to {
		answer[member] = all[from:to]
	}
	if to < len(all) {
		answer["nextPageToken"] = fmt.Sprintf("%d-%d-0", digest, to)
	}
	return answer
}
