Content-Length: 96

{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"rootUri":"file:///","capabilities":{}}}Content-Length: 140

{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"file:///a [b].tfsm","text":"\ud83d\ude42 \ud83d é \\u"}}}Content-Length: 46

{"jsonrpc":"2.0","id":"a","result":[null,1.5]}Content-Length: 63

{"jsonrpc":"2.0","id":2,"error":{"code":-32601,"message":"no"}}Content-Length: 56

{"jsonrpc":"2.0","id":3,"method":"shutdown","params":{}}