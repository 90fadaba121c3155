"""Examples of what people say to an agent: things that need no guidance, and real work.

Which side a prompt falls on decides how much evidence a match needs. The examples are embedded
with the library, so the judgement holds for any model.
"""

_STEERING = """
thank you, great work; perfect, nice job; looks fine to me; yes please do; no, don't do that;
okay, sounds good; keep going; proceed with the next step; carry on where you left off; try again;
stop, hold on a moment; never mind, forget it; take that back, put it as it was; that is wrong;
it still does not work; hello, how is it going?; goodbye, good night, see you later;
sorry, my mistake; what is your opinion?; are you certain?; why did you do it that way?;
please explain that in simpler words; tell me more; give me a shorter answer; I don't understand;
the first one; pick whichever option you prefer; do the same with the rest; are you done yet?;
who are you and what can you do?; I'll be back after lunch; that's all for today;
what should we do next?; say that again; haha, funny; I am tired and bored
"""
_SMALL_EDITS = """
rename this variable; call the function something else; fix the typo in that word;
move this block up a few lines; insert an empty line here; remove that comment;
indent this properly; set the value to 3 instead; change the label's wording;
what does this line of code mean?; show me that file; list the files in this folder;
add a print statement; swap these two arguments; put these items in order; reverse a string;
write a loop that counts to ten
"""
_EVERYDAY = """
capital cities and countries of the world; the highest mountain, longest river and deepest ocean;
how many people live in that country?; ancient history, empires, kings and wars;
in what year did the war end?; who was the first president?; who invented or discovered it?;
famous painters, sculptures and museums; novels, authors and what to read next;
the story and characters of a play or book; write a poem or a song; tell a joke or a riddle;
a bedtime story for children; films, actors and television series; what movie should I watch?;
bands, singers and albums; learning to play the piano or another instrument;
football, basketball and tennis results; the rules of a sport; the Olympic games and champions;
board games, card games and puzzles; running, workouts and getting fit; yoga and stretching;
a recipe for dinner; baking cakes, cookies and bread; how long to cook it in the oven or pan;
wine, beer, coffee and tea; a good restaurant nearby; diet, calories and healthy food;
pain, fever, colds and other symptoms; medicine, doctors and the human body; trouble sleeping;
feeling sad, stressed or anxious; dogs, cats and looking after pets;
wild animals, birds and insects; whales, sharks and fish in the sea; dinosaurs and fossils;
gardening, flowers and house plants; trees, forests and the seasons;
the weather forecast, rain and snow; volcanoes, earthquakes and tides;
planets, stars, the moon and black holes; physics of light, sound and gravity;
chemical elements and boiling points; biology, cells and evolution; arithmetic, what is 12 plus 30?;
square roots, geometry and school maths; convert miles to kilometres or cups to grams;
what day or time is it?; holiday destinations and sightseeing; flights, hotels and what to pack;
camping and walking in the mountains; cleaning, laundry and removing stains;
home repairs, plumbing and painting walls; furniture and decorating a room;
car engines, tyres and driving; riding and repairing a bicycle; clothes, shoes and what to wear;
hair and skin care; presents, birthdays and parties; weddings, dating and relationships;
babies, children and parenting; friends, family and neighbours;
mortgages, rent and personal savings; manners, customs and etiquette;
philosophy, religion and happiness; myths, legends and horoscopes; elections, politics and the news;
the economy and inflation; how do you say this word in Spanish?;
the meaning, spelling or origin of a word; knitting, pottery and other hobbies; a fun fact
"""
_CHORES = """
commit these changes; commit and push; amend the last commit; do not commit that file; git status;
create a new branch; rebase on main; merge it; pull the latest changes; resolve the merge conflicts;
add it to gitignore; revert that change; open a pull request; update the PR description;
look at the review comments on the PR; address the reviewer's feedback;
reply to the comments and resolve the threads; review my code; is CI green?;
the CI check failed, take a look; run the tests; the tests are failing, fix them;
add tests for this; do we need more tests?; fix the lint warnings; fix the type errors;
the build failed with this error; run the formatter; start the dev server;
I get this error in the console; here is the log output; the problem is still there; fix the bug;
fix all of those issues; fix the second and third; is it worth fixing?; create an issue for it;
add that to the todo list; update the docs and the README; update the changelog; update CLAUDE.md;
make a plan first; implement the plan; start the next phase; what is left to do?;
summarise what you did; check that it works; verify it in the browser; take a screenshot;
clean up the unused code; refactor this; simplify it; think about what could be improved;
is there a better name?; make it configurable; change the default setting; add an example;
it does not look right on the page; move it to the left and make it smaller; read that file;
search the codebase for it; use a subagent for this; run the script again
"""
_WORK = """
the build is failing on main; why does the service crash at startup?; debug this stack trace;
we get 500 errors in production; the job hangs and never finishes; users report wrong totals;
what went wrong last time we touched this module?; why did we decide on this architecture?;
add an endpoint for creating accounts; version our public API;
validate the form input on the server; design tables for the new feature;
the database is running out of connections; replicate the data; the dashboard loads slowly;
cache these responses; cut the latency of this call; it uses too much disk;
write unit tests for the parser; raise our test coverage; mock the external service;
refactor this class into smaller modules; port this code to Rust; upgrade the framework;
set up the linter and formatter; publish the package; cut a new version; deploy to staging;
roll back the last deployment; provision servers and a load balancer; set up autoscaling;
configure the reverse proxy; the network connection times out; set up logging and metrics;
wake the on-call engineer when it breaks; squash my commits and open a branch; review this diff;
check the code for security holes; encrypt customer data; restrict access to admins;
password reset and two-factor authentication; sessions expire too early;
prepare for the SOC 2 audit; take card payments and issue refunds;
generate invoices and tax reports; the shopping cart is buggy;
send emails and text messages to customers; upload files to object storage; process a message queue;
build a React component for the settings screen; the styling is off in Safari; animate the menu;
the Android app freezes; make it work offline; design the onboarding screens;
create icons and a logo; build a data pipeline into the warehouse; analyse this dataset;
forecast next quarter's numbers; train and evaluate a classifier;
improve the prompt for our chatbot; compute embeddings of documents;
convert these files to another format; parse this XML or JSON; edit a Word document;
merge the scans; process audio and video uploads; write a shell script to automate this;
build a command line tool; write the README and a user guide; document this for new engineers;
draft a design proposal; break the project into tickets and estimate them;
plan the sprint and the roadmap; write a status report for stakeholders;
take minutes of the meeting and list the actions; research our competitors;
write marketing copy for the launch; answer this customer's complaint;
track signups, churn and conversion; check this contract's terms; write a job posting;
integrate with a third-party service; sync records with the CRM; set up my development environment;
fix this race condition between threads; handle errors and retries; the firmware will not flash;
write a smart contract; the game's rendering stutters; follow our team's coding conventions
"""


def _split(*texts: str) -> tuple[str, ...]:
    return tuple(" ".join(example.split()) for text in texts for example in text.split(";"))


IDLE = _split(_STEERING, _SMALL_EDITS, _EVERYDAY)
WORK = _split(_WORK)
# What is said in every project, and so tells nothing of what a request is about.
ROUTINE = _split(_STEERING, _SMALL_EDITS, _CHORES)
