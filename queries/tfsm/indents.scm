[(machine) (user) (log) (invariant) (deadline)] @indent.begin

(machine "}" @indent.branch @indent.end)
(user "}" @indent.branch @indent.end)
(log "}" @indent.branch @indent.end)
